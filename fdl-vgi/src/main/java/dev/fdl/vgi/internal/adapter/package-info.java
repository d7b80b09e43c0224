/** Answers VGI's calls from a repository. */
@NullMarked
package dev.fdl.vgi.internal.adapter;

import org.jspecify.annotations.NullMarked;
