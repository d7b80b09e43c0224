/** Failures, each with its cause and a next step. No part of the API. */
@NullMarked
package dev.fdl.common.errors;

import org.jspecify.annotations.NullMarked;
