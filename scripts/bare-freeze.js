// The benchmark's baseline: native DuckDB copies a working catalog into a new DuckLake catalog.
// It hashes, checks and uploads nothing. Arguments: extension folder, working catalog, output.
const { DuckDBInstance } = require('@duckdb/node-api');

const [extensions, work, out] = process.argv.slice(2);
const literal = (text) => `'${text.replaceAll("'", "''")}'`;

async function main() {
  const instance = await DuckDBInstance.create(':memory:', {
    allow_unsigned_extensions: 'true',
    autoinstall_known_extensions: 'false',
  });
  const db = await instance.connect();
  for (const name of ['ducklake', 'sqlite_scanner']) {
    await db.run(`LOAD ${literal(`${extensions}/${name}.duckdb_extension`)}`);
  }
  await db.run(`
    ATTACH ${literal(out)} AS frozen (BLOCK_SIZE 16384, STORAGE_VERSION 'v1.5.0'); DETACH frozen;
    ATTACH ${literal(`ducklake:${out}`)} AS lake (DATA_PATH 'data/'); DETACH lake;
    ATTACH ${literal(out)} AS frozen;
    ATTACH ${literal(work)} AS working (TYPE sqlite, READ_ONLY)`);
  const tables = await db.runAndReadAll(
    "SELECT table_name FROM duckdb_tables() WHERE database_name = 'frozen'",
  );
  await db.run('BEGIN');
  for (const [table] of tables.getRows()) {
    await db.run(`DELETE FROM frozen.${table}; INSERT INTO frozen.${table} SELECT * FROM working.${table}`);
  }
  await db.run('COMMIT; DETACH frozen');
}

main();
