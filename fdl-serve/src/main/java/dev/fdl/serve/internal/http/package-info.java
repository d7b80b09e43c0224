/** Answers HTTP requests for files, pages, downloads and VGI. */
@NullMarked
package dev.fdl.serve.internal.http;

import org.jspecify.annotations.NullMarked;
