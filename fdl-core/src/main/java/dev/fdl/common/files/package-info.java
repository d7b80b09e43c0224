/** Durable files, locks and streams. No part of the API. */
@NullMarked
package dev.fdl.common.files;

import org.jspecify.annotations.NullMarked;
