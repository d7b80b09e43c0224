CREATE TABLE IF NOT EXISTS countries AS
FROM read_csv('data/iso3166.tab', auto_detect = false, delim = '\t', comment = '#', quote = '',
              columns = {code: 'VARCHAR', name: 'VARCHAR'});

CREATE TABLE IF NOT EXISTS zones AS
SELECT name, string_split(codes, ',') AS country_codes, coordinates, note
FROM read_csv('data/zone1970.tab', auto_detect = false, delim = '\t', comment = '#', quote = '', null_padding = true,
              columns = {codes: 'VARCHAR', coordinates: 'VARCHAR', name: 'VARCHAR', note: 'VARCHAR'})
WHERE name LIKE 'Europe/%';
