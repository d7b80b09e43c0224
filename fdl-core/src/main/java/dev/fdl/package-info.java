/**
 * Versions of a DuckLake, kept in a store. Start from {@link dev.fdl.Repo}.
 *
 * <p>Each class of options is immutable. For each of its values it has a {@code with} method, which
 * returns a changed copy.
 */
@NullMarked
@Value.Style(
    visibility = Value.Style.ImplementationVisibility.PACKAGE,
    jdkOnly = true,
    allowedClasspathAnnotations = javax.annotation.processing.Generated.class,
    builderVisibility = Value.Style.BuilderVisibility.PACKAGE)
package dev.fdl;

import org.immutables.value.Value;
import org.jspecify.annotations.NullMarked;
