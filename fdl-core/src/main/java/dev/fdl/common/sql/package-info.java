/** JDBC, and text as SQL. No part of the API. */
@NullMarked
package dev.fdl.common.sql;

import org.jspecify.annotations.NullMarked;
