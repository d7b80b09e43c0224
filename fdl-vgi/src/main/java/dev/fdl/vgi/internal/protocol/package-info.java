/**
 * The messages of the protocol {@code vgi.v2}, each as one record. Nothing here knows of fdl.
 *
 * <p>The client compares a reply's fields with its own by name, order, type and nullability, so a
 * reply has them all. A request has only those that are used.
 */
@NullMarked
package dev.fdl.vgi.internal.protocol;

import org.jspecify.annotations.NullMarked;
