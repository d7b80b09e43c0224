/** Programs that the build runs. They are not shipped. */
@NullMarked
package dev.fdl.packaging.build;

import org.jspecify.annotations.NullMarked;
