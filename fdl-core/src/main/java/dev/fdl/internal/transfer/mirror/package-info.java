/** Copies a repository to another store, and keeps that copy up to date. */
@NullMarked
package dev.fdl.internal.transfer.mirror;

import org.jspecify.annotations.NullMarked;
