/** Copies versions and files into a repository, and checks them on the way. */
@NullMarked
package dev.fdl.internal.transfer;

import org.jspecify.annotations.NullMarked;
