/** What is live in a lake, named so that two catalogs can be compared. */
@NullMarked
package dev.fdl.internal.state;

import org.jspecify.annotations.NullMarked;
