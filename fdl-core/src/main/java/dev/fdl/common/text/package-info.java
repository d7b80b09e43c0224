/** Text that people type and read. No part of the API. */
@NullMarked
package dev.fdl.common.text;

import org.jspecify.annotations.NullMarked;
