package dev.fdl.testing;

import dev.fdl.Progress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Collects the notes that fdl gives its user. */
public final class Notes implements Progress {
  private final List<String> heard = new CopyOnWriteArrayList<>();

  @Override
  public void update(String task, long done, long total) {}

  @Override
  public void note(String text) {
    heard.add(text);
  }

  public List<String> heard() {
    return List.copyOf(heard);
  }
}
