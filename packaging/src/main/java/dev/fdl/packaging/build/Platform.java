package dev.fdl.packaging.build;

import java.util.Locale;

/** Where both drivers have a native library, and what each calls that place. */
enum Platform {
  LINUX_X64("linux_amd64", "Linux/x86_64/libsqlitejdbc.so"),
  LINUX_ARM64("linux_arm64", "Linux/aarch64/libsqlitejdbc.so"),
  MACOS_X64("osx_universal", "Mac/x86_64/libsqlitejdbc.dylib"),
  MACOS_ARM64("osx_universal", "Mac/aarch64/libsqlitejdbc.dylib"),
  WINDOWS_X64("windows_amd64", "Windows/x86_64/sqlitejdbc.dll");

  final String duckDbLibrary;
  final String sqliteLibrary;

  Platform(String duckDbSuffix, String sqliteLibrary) {
    this.duckDbLibrary = "libduckdb_java.so_" + duckDbSuffix;
    this.sqliteLibrary = sqliteLibrary;
  }

  static Platform of(String label) {
    return valueOf(label.toUpperCase(Locale.ROOT).replace('-', '_'));
  }
}
