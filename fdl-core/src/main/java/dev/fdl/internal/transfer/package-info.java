/** Copies files into a repository and checks them on the way, for mirrors and adoptions. */
@NullMarked
package dev.fdl.internal.transfer;

import org.jspecify.annotations.NullMarked;
