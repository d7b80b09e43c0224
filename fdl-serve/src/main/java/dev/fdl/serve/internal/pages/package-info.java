/** Makes the HTML pages, for the server and for the site alike. */
@NullMarked
package dev.fdl.serve.internal.pages;

import org.jspecify.annotations.NullMarked;
