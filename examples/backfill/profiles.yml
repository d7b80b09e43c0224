shops:
  target: lake
  outputs:
    lake:
      type: duckdb
      database: lake
      threads: 4
      plugins:
        - module: fdl_lake.dbt
      attach:
        - path: "ducklake:{{ env_var('FDL_CATALOG') }}"
          alias: lake
