/** Commands that tidy, check, mend and copy a repository. */
@NullMarked
package dev.fdl.cli.upkeep;

import org.jspecify.annotations.NullMarked;
