package dev.fdl.serve.internal.pages;

import java.util.HashMap;

/**
 * The values that a template looks up by name. A name that it lacks is sought in the enclosing
 * model.
 */
final class Model extends HashMap<String, Object> {
  private static final long serialVersionUID = 1L;

  static Model of(String name, Object value) {
    return new Model().with(name, value);
  }

  Model with(String name, Object value) {
    put(name, value);
    return this;
  }
}
