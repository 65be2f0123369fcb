-- Each expression is computed over this table by Sextant and by PostgreSQL. One that is led by
-- "fails" must fail in both.
CREATE TABLE sample (id int, h smallint, i int, l bigint, n numeric(12,3), w numeric(30,4), r real, x double precision, s text, p text, d date, t timestamp, z timestamptz, c time, v interval, f boolean);
INSERT INTO sample VALUES
  (1, 3, 7, 5000000000, 2.5, 123456789012345678901.2345, 1.5, 2.5, 'Hello, wörld', '%w_rld', '2024-02-29', '2021-01-03 14:05:09.25', '2020-06-01 23:30:00+02', '13:45:10.5', '1 year 2 months 3 days 04:05:06', true),
  (2, -2, -7, -3, -1.235, -0.0005, -0.1, -3.5, '  a%b_c  ', '__a\%b\_%', '1969-12-31', '1969-12-31 23:59:59', '2000-01-01 00:00:00+00', '00:00', '-1 month -90 minutes', false),
  (3, 1, 2, 1, 1000, 3, 1e10, 0.001, '', '', '2000-01-31', '2000-12-31 00:00', '1999-12-31 12:00:00-05', '23:59:59', '45 days', true),
  (4, 12, 100, 99, 0.001, 99999.9999, 3, 1234567.891, 'Ünïcode and a text that is longer than thirty-two bytes, text', '%te_t%long%text', '2015-12-28', '2016-01-01 00:00:00.000001', '2024-03-10 02:30:00+00', '12:00', '0.5 seconds', false),
  (5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

h + h, i - h, l * i, i / h, i % h, l / i, -i, abs(l), i & h, i | h, i << 2, l >> 1
n + i, n - w, n * n, w * n, n / i, i / n, w / n, n % 0.7, -n, abs(w), (n / 3) * (n / 7) * (n / 9) * i
r + r, x * i, x / n, r / h, -x, abs(r), x ^ 2
fails i / (h - h)
fails n / (i - i)
fails x / 0
fails i % 0
fails h * 10000::smallint
fails i * 2000000000
fails l * l
fails x * 1e308::float8
fails -(i - 7 - 2147483647 - 1)
fails (i - 7 - 2147483647 - 1) / -1
(i - i - 2147483647 - 1) % -1, CASE WHEN h <> 3 THEN i / (h - 3) END, h = 3 OR i / (h - 3) > 0
round(n), round(n, 2), round(w, -2), round(i, -1), round(x), trunc(n), trunc(n, 1), trunc(x), round(n, 1)::text
floor(n), ceil(n), floor(x), ceiling(x), floor(i), sign(n), sign(x), mod(l, 4), div(i, h), gcd(i, h), lcm(i, h)
sqrt(abs(x)), cbrt(x), exp(h), ln(abs(x)), log(abs(x)), log(2, abs(n)), power(h, 3), pi(), degrees(x), radians(x)
sin(x), cos(x), tan(x), asin(1 / x / 1e3), atan(x), atan2(x, i), tanh(x), width_bucket(x, -5, 5, 4)
fails sqrt(x)
fails ln(x - x)
greatest(i, n, NULL), least(s, p), greatest(d, t), nullif(i, 7), coalesce(n, i, 0)
n::int, x::int, x::numeric(12,2), r::numeric(20,3), w::float8, n::numeric(6,1), l::real, f::int, i::boolean
i::text, n::text, w::text, x::text, r::text, d::text, t::text, z::text, c::text, v::text, f::text
t::date, t::time, d::timestamp, z::date, n::text::numeric(12,3), v::text::interval::text, x::text::float8
fails l::int
fails n::numeric(4,1)
fails s::int
fails s::date
i IN (7, 2, NULL), i NOT IN (h, 100), s IN ('', 'Hello, wörld', 'a', 'b', 'c', 'd'), n IN (2.5, 1000), x = n, d < t, v > '44 days', s < p
i IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18), i IS DISTINCT FROM 7, 'NaN'::float8 > x, w >= l
length(s), octet_length(s), bit_length(s), upper(s), lower(s), initcap(s), reverse(s), ascii(s), chr(abs(i) * 500), to_hex(i), to_hex(l)
substring(s, 9), substring(s FROM h FOR 4), substr(s, 0, 3), left(s, h), right(s, h), overlay(s PLACING 'xy' FROM 2 FOR 3)
fails substring(s, 1, h)
trim(s), ltrim(s, ' HÜ'), rtrim(s, 'dlrö '), trim(BOTH ' a' FROM s), lpad(s, 14, 'éx'), rpad(s, h), repeat(p, h)
position('r' IN s), strpos(s, ''), starts_with(s, 'He'), replace(s, 'l', '<>'), translate(s, 'öl ', 'O_'), split_part(s, ' ', h), split_part(s, ',', -1)
s || p, s || i, concat(s, i, NULL, n), concat_ws('-', s, NULL, d), concat_ws(p, 'a', 'b')
s LIKE p, s LIKE '%', s LIKE '_%_', s LIKE '%bytes%', s LIKE '%text', s LIKE '%t_xt%t_xt%t_xt%', s NOT LIKE 'H%d', s ILIKE 'üN%', s LIKE '%!%%' ESCAPE '!'
s ~ 'w.r', s ~* '^hel+', s !~ '\s', regexp_replace(s, '(l+)(.)', '\2[\1]'), regexp_replace(s, 'x*', '-', 'g'), regexp_count(s, 't'), regexp_substr(s, 'a|and'), s SIMILAR TO '%(ö|%c)_{2,3}'
fails s ~ '('
d + i, i + d, d - 1, d - DATE '2000-01-01', d + v, t - v, z + v, d + c, c + v, d + INTERVAL '1' MONTH, d - INTERVAL '1 year'
(t - d)::text, (v + v)::text, (-v)::text, (v * 1.5)::text, (v / 4)::text, (c - TIME '12:00')::text, age(t, d)::text
fails d + 2147483647
extract(year FROM d), extract(month FROM d), extract(day FROM t), extract(quarter FROM z), extract(week FROM t), extract(isoyear FROM t), extract(dow FROM d), extract(isodow FROM t), extract(doy FROM d)
extract(decade FROM d), extract(century FROM t), extract(millennium FROM d), extract(epoch FROM t), extract(epoch FROM d), extract(year FROM d) / 7
extract(hour FROM z), extract(minute FROM c), extract(second FROM t), extract(milliseconds FROM t), extract(microseconds FROM c), date_part('second', t), date_part('year', d)
extract(year FROM v), extract(month FROM v), extract(day FROM v), extract(hour FROM v), extract(minute FROM v), extract(epoch FROM v)
fails date_part('fortnight', d)
fails extract(day FROM c)
date_trunc('year', t), date_trunc('quarter', d), date_trunc('month', z), date_trunc('week', t), date_trunc('day', t), date_trunc('hour', z), date_trunc('second', t), date_trunc('decade', t), date_trunc('century', t)
date_bin('15 minutes', t, TIMESTAMP '2001-01-01 00:02'), make_date(2000 + i, 2, 28), make_time(1, 2, abs(r) / 1e9), make_timestamp(2020, 1, abs(h), 1, 2, 3.5), to_timestamp(i), z AT TIME ZONE 'UTC'
fails make_date(2001, 2, 28 + h)
to_char(t, 'YYYY-MM-DD HH24:MI:SS.MS'), to_char(d, 'FMDay, FMDD Month YY "Q"Q'), to_char(t, 'dy MON HH12 am DDD IW')
to_date(to_char(d, 'DD Mon YYYY'), 'DD Mon YYYY'), to_timestamp(to_char(t, 'YYYYMMDD HH:MI PM'), 'YYYYMMDD HH:MI PM')
count(*), count(i), sum(h), sum(l), sum(n), sum(w), sum(x), sum(v)::text, avg(i), avg(n), avg(x), avg(v)::text
min(i), max(w), min(x), min(s), max(s), max(d), min(t), max(v)::text, bool_and(f), bool_or(f), every(i > -9), any_value(i) IS NULL
stddev(i), stddev_pop(x), variance(n), var_pop(h), corr(i, x), covar_samp(i, h), covar_pop(i, h), regr_slope(i, h), regr_intercept(i, h), regr_r2(i, h), regr_avgx(i, h), regr_sxy(i, h)
string_agg(s, '; ' ORDER BY id), string_agg(s, p ORDER BY id DESC), count(DISTINCT f), sum(i) FILTER (WHERE id > 9), stddev(i) FILTER (WHERE id = 1)
substring(s FROM 'l+(.)'), substring(s FROM '[a-z]+'), substring('abc123' FROM '2'), substring(s FROM '(x)?e'), md5(s), regexp_replace(s, 'l{1,2}?', '-'), regexp_replace(s, 'el??', '-')
to_char(t, 'YYYY-WW W "at" FF3 FF6'), age(t) = age(current_date, t)
to_char(n, '999,999.99'), to_char(n, 'FM999G990D00'), to_char(n, 'FM9999.99'), to_char(i, '0000'), to_char(l, 'FM9,999,999,999'), to_char(x, '9999990.9%'), to_char(n, '99.9'), to_char(h, 'fm00'), to_char(h - 1, '99')
z AT TIME ZONE 'America/New_York', t AT TIME ZONE 'asia/kolkata', t AT TIME ZONE 'Australia/Lord_Howe' AT TIME ZONE 'Europe/London', (z + INTERVAL '3000 years') AT TIME ZONE 'US/Pacific'
TIMESTAMP '2024-03-10 02:30' AT TIME ZONE 'America/New_York', TIMESTAMP '2024-11-03 01:30' AT TIME ZONE 'America/New_York'
fails z AT TIME ZONE 'Nowhere/Land'
mode() WITHIN GROUP (ORDER BY f), mode() WITHIN GROUP (ORDER BY i), percentile_disc(0.5) WITHIN GROUP (ORDER BY n), percentile_disc(0) WITHIN GROUP (ORDER BY d), percentile_disc(0.8) WITHIN GROUP (ORDER BY s), string_agg(DISTINCT p, ',')
r IN (0.1, 1.5), coalesce(r, 0.1) = 0.1::real, CASE WHEN f THEN r ELSE 0.1 END = 0.1::real, r = 0.1
