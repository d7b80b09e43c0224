package dev.fdl.spark.internal;

import java.io.Serializable;

/** Stands for a constant that Spark has no room for. Only reading it is an error. */
public record Unheld(String text) implements Serializable {}
