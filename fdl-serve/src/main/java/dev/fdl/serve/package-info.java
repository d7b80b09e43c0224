/** Serves a repository over HTTP, and writes its pages. For the command line only: not an API. */
@NullMarked
package dev.fdl.serve;

import org.jspecify.annotations.NullMarked;
