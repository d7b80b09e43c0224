/** Work on other threads. No part of the API. */
@NullMarked
package dev.fdl.common.threads;

import org.jspecify.annotations.NullMarked;
