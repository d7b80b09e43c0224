/**
 * The messages of VGI, each as a record with the fields that fdl reads or sets. The wire package's
 * {@code layouts.txt} has the other fields of the replies.
 */
@NullMarked
package dev.fdl.vgi.internal.protocol;

import org.jspecify.annotations.NullMarked;
