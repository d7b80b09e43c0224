/** Reads the versions that pages show: their graph, and what their catalogs hold. */
@NullMarked
package dev.fdl.serve.internal.history;

import org.jspecify.annotations.NullMarked;
