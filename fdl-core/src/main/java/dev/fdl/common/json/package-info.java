/** JSON, read and written through records. No part of the API. */
@NullMarked
package dev.fdl.common.json;

import org.jspecify.annotations.NullMarked;
