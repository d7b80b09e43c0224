package dev.fdl.serve.internal.pages;

import org.eclipse.jetty.http.HttpStatus;

/**
 * A page.
 *
 * @param whole whether all that it shows could be read
 */
public record Html(String text, boolean whole, int status) {
  Html(String text, boolean whole) {
    this(text, whole, HttpStatus.OK_200);
  }
}
