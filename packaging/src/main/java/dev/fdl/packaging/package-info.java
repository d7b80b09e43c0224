/** What the distribution adds to the command. None of it is API. */
@NullMarked
package dev.fdl.packaging;

import org.jspecify.annotations.NullMarked;
