create table t(a integer primary key, b, c text);
with recursive r(i) as (select 1 union all select i + 1 from r where i < 30000)
  insert into t select i, i * 7919 % 1009, printf('%x-%.3f', i * 2654435761, i / 7.0) from r;
create index x on t(b, c);
analyze;
select b % 13, count(*), sum(a), max(c), avg(length(c)) from t group by 1 order by 2, 1;
delete from t where c like '%a%b%';
update t set c = upper(replace(c, '1', 'xy')) where b < 400;
select count(*), total(u.a - t.a) from t join t u on t.b = u.b and u.a < t.a where t.a < 9000;
select a, rank() over (partition by b order by c), hex(c), json_object('k', c) ->> '$.k', date(a * 9999, 'unixepoch')
  from t where b between 3 and 5 order by c limit 40;
vacuum;
pragma integrity_check;
