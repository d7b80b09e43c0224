package dev.fdl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.immutables.value.Value;

/** What a commit says, and whether it is pushed. */
@Value.Immutable
public abstract class CommitOptions implements WithCommitOptions {
  /** Commits under the login name, and pushes. */
  public static CommitOptions of(String message) {
    return ImmutableCommitOptions.of(message, Author.login()).withPush(PushOptions.defaults());
  }

  @Value.Parameter
  public abstract String message();

  @Value.Parameter
  public abstract Author author();

  public abstract Optional<PushOptions> push();

  /** Keeps the version beside the working catalog. This needs no write access to the store. */
  public CommitOptions withoutPush() {
    return withPush(Optional.empty());
  }

  /** Commits an encrypted lake, though its catalog gives the keys to every reader. */
  @Value.Default.Boolean(false)
  public abstract boolean allowEncrypted();

  /** Says that the conflicts of the open merge have been dealt with. */
  @Value.Default.Boolean(false)
  public abstract boolean resolved();

  /**
   * Commits only what changed. A table that was rebuilt with the same rows keeps its old files, and
   * a keyed one with few changes is stored as those. The working catalog then gets the result's
   * contents, as after a checkout.
   */
  @Value.Default.Boolean(false)
  public abstract boolean ifChanged();

  /**
   * Keeps only DuckLake's last snapshot, in the version and in the working catalog, so that a prune
   * can free the files of the earlier ones.
   */
  @Value.Default.Boolean(false)
  public abstract boolean forgetSnapshots();

  /** Facts to record, such as the Git commit of a pipeline. See {@link Version#meta}. */
  public abstract Map<String, String> meta();

  /** The versions of other repositories that the work has read. See {@link Version#inputs}. */
  public abstract List<Input> inputs();

  /** Makes a version even if nothing has changed. */
  @Value.Default.Boolean(false)
  public abstract boolean allowEmpty();

  /** Records one more fact. */
  public CommitOptions withMeta(String key, String value) {
    Map<String, String> more = new TreeMap<>(meta());
    more.put(key, value);
    return withMeta(more);
  }

  /**
   * Refuses a message or an author that no version may have, so that a caller can fail before it
   * does any work. A commit does this too.
   */
  public void requireValid() {
    if (message().isBlank()) {
      throw new FdlException("The message is empty", "Say in a few words what changed.");
    }
    if (message().getBytes(UTF_8).length > 64 << 10) {
      throw new FdlException("The message is longer than the limit of 64 KB", "Shorten it.");
    }
    if (author().name().isBlank() || author().toString().length() > 1024) {
      throw new FdlException(
          "The author is empty, or longer than the limit of 1,024 characters",
          "Give it as \"Name\" or \"Name <email>\".");
    }
    if (meta().keySet().stream().anyMatch(String::isBlank)) {
      throw new FdlException("A key of the meta is empty", "Give each as KEY=VALUE.");
    }
    if (meta().entrySet().stream()
            .mapToLong(fact -> (fact.getKey() + fact.getValue()).getBytes(UTF_8).length)
            .sum()
        > 64 << 10) {
      throw new FdlException(
          "The meta is longer than the limit of 64 KB", "Shorten it, or keep it in a table.");
    }
  }
}
