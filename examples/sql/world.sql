INSERT INTO zones
SELECT name, string_split(codes, ',') AS country_codes, coordinates, note
FROM read_csv('data/zone1970.tab', auto_detect = false, delim = '\t', comment = '#', quote = '', null_padding = true,
              columns = {codes: 'VARCHAR', coordinates: 'VARCHAR', name: 'VARCHAR', note: 'VARCHAR'})
WHERE name NOT IN (SELECT name FROM zones);
