/** Takes a branch from a repository that is not trusted. */
@NullMarked
package dev.fdl.internal.transfer.fork;

import org.jspecify.annotations.NullMarked;
