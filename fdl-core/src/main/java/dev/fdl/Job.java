package dev.fdl;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Work on a lake that {@link Repo#run} publishes, or discards if it throws. */
@FunctionalInterface
public interface Job {
  /**
   * Where a job writes.
   *
   * @param catalog the working catalog, for {@link Repo#connect(Path)}
   * @param attach the SQL with which any DuckDB attaches it as {@code lake}, and then the inputs
   * @param dataPath the folder or URL of the data files
   */
  record Workspace(Path catalog, String attach, String dataPath, List<Input.Attached> inputs) {
    /** Signs a DuckDB in to the inputs' stores, and attaches them. */
    @SuppressWarnings("UnusedException") // DuckDB's message can quote a statement, keys and all.
    public void attachInputs(Connection duckDb) throws IOException, SQLException {
      for (Input.Attached input : inputs) {
        for (String setup : input.signIn().statements()) {
          try (Statement statement = duckDb.createStatement()) {
            statement.execute(setup);
          } catch (SQLException e) {
            throw new FdlException(
                "DuckDB did not accept the settings for " + input.input().repository(),
                "Check the endpoint, the region and the credentials, and that its httpfs extension is installed.");
          }
        }
        try (Statement statement = duckDb.createStatement()) {
          statement.execute(input.attach());
        }
      }
    }
  }

  /** It must have closed its connections to the lake when it returns. */
  void run(Workspace workspace) throws IOException, SQLException;
}
