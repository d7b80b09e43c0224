/** The stores that come with fdl. {@link dev.fdl.stores.Stores} opens them. */
@NullMarked
package dev.fdl.stores;

import org.jspecify.annotations.NullMarked;
