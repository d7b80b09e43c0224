/** What core calls after a publish. */
@NullMarked
package dev.fdl.iceberg.internal.service;

import org.jspecify.annotations.NullMarked;
