/** What all commands share: their context, common options, hints and exit codes. */
@NullMarked
package dev.fdl.cli.base;

import org.jspecify.annotations.NullMarked;
