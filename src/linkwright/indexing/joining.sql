-- Joins pages and facts into entities. A name in braces is a constant of sources.records.Fact or kb.schema.

create table page as
select title, page_id, redirect, coalesce(disambiguation, false) as disambiguation, place
from stored_page
qualify row_number() over (partition by title order by redirect is not null, place desc) = 1;

create table disambiguation as
select title from page
where redirect is null and (
    disambiguation or page_id::varchar in (select subject from fact where fact = {PAGE_DISAMBIGUATION})
)
union select subject from fact where fact = {DISAMBIGUATES};

create table article as
select title, page_id, place from page anti join disambiguation using (title) where redirect is null;

-- Chains of up to 16 redirects are followed. What is still a redirect then is a loop, and is dropped.
create table hop as
select title, arg_min(target, place) as target from (
    select title, redirect as target, place from page where redirect is not null
    union all select subject, value, place from fact where fact = {REDIRECT}
) anti join article using (title)
group by title;
update hop set target = next.target from hop next where hop.target = next.title;
update hop set target = next.target from hop next where hop.target = next.title;
update hop set target = next.target from hop next where hop.target = next.title;
update hop set target = next.target from hop next where hop.target = next.title;
create table moved as select * from hop where target not in (select title from hop);

-- In several statements, since DuckDB runs out of memory when one has many large operators.
create table target as
select title, count(*) as links from (select unnest(link_targets) as title from stored_page) group by title;
create table followed as select target, links from target join moved using (title);
create table linked as
select title, sum(links)::bigint as links from (
    from target union all from followed union all select target, 0 from moved union all select title, 0 from article
) group by title;
drop table target;
drop table followed;

create table wiki_title as
select title, page_id, place, links from linked left join article using (title)
where place is not null or getvariable('partial') and title <> '' and not suffix(title, '(disambiguation)')
    and title not in (select title from disambiguation union all select title from hop);
drop table linked;

-- A row joins the page of its title. Of several rows of one kind, only one does, since rows never merge.
create table subject as
with named as (
    select subject, arg_min(value, place) as name, arg_min(kind, place) as kind, min(place) as place
    from fact where fact = {ENTITY}
        and not (kind = 'dbpedia' and subject in (select subject from fact where fact in ({REDIRECT}, {DISAMBIGUATES})))
    group by subject
), titled as (
    select named.*, page.title is not null as wants_page, coalesce(page.title, subject) as title
    from named left join (
        select subject, arg_min(value, place) as title from fact where fact = {WIKI_TITLE} group by subject
    ) page using (subject)
)
select subject, name, kind, wants_page, titled.title,
    wiki_title.title is not null and row_number() over (
        partition by coalesce(wiki_title.title, subject), kind order by moved.title is not null, titled.place
    ) = 1 as joins,
    if(joins, wiki_title.title, subject) as id
from titled left join moved using (title) left join wiki_title on wiki_title.title = coalesce(moved.target, titled.title);

create table weighed as
select id, max(try_cast(value as double)) as weight from fact join subject using (subject)
where fact = {WEIGHT} group by id;

-- The most linked come first, so that the rows that linking reads most lie together.
create table entity as
select (row_number() over (order by links + coalesce(weight, 0) desc, id) - 1)::int as row, * from (
    select title as id, null as name, page_id, place, links, {ON_WIKI} + if(place is null, 0, {HAS_PAGE}) as flags from wiki_title
    union all
    select id, any_value(name), null, null, 0, if(any_value(kind) = 'dbpedia' or getvariable('rows_are_pages'), {ON_WIKI}, 0)
    from subject anti join wiki_title on wiki_title.title = subject.id group by id
) left join weighed using (id);
drop table wiki_title;

create table subject_row as
select subject, subject.name, kind, row, coalesce(entity.name, id) as title from subject join entity using (id);

-- A fact's subject is a row's, else a title.
create macro row_titled(titles) as table
select * from (
    select wanted.title, row from query_table(titles) wanted
    left join moved using (title) join entity on entity.id = coalesce(moved.target, wanted.title)
);
create table mentioned as
select distinct title from (
    select subject as title from fact where fact < {PAGE_OUTSIDE_ID} or fact = {TEXT}
    union all select value from fact where fact in ({RELATED}, {DISAMBIGUATES})
) where title not in (select subject from subject_row);
create table resolved as select subject, row from subject_row union all select * from row_titled(mentioned);

create view said as
select row, fact, value, kind, place from fact join resolved using (subject)
where fact not in ({ENTITY}, {WIKI_TITLE}, {REDIRECT}, {DISAMBIGUATES}, {PAGE_OUTSIDE_ID}, {PAGE_DISAMBIGUATION}, {PAGE_DESCRIPTION})
union all
select row, if(fact = {PAGE_OUTSIDE_ID}, {OUTSIDE_ID}, {DESCRIPTION}), value, kind, fact.place
from fact join entity on entity.page_id = try_cast(fact.subject as bigint)
where fact in ({PAGE_OUTSIDE_ID}, {PAGE_DESCRIPTION});

create table outside_id as
select row, split_part(value, ':', 1) as scheme, arg_min(value[strpos(value, ':') + 1:], place) as id from (
    select row, value, place from said where fact = {OUTSIDE_ID}
    union all select row, 'page:' || page_id, -1 from entity where page_id is not null
) group by row, scheme;

create table described as
select row,
    arg_min(value, place) filter (fact = {TYPE}) as type,
    arg_min(value, (kind <> 'table', place)) filter (fact = {DESCRIPTION}) as description,
    arg_min(value, place) filter (fact = {URL}) as url,
    arg_min(value, place) filter (fact = {EXTRA}) as extra
from said where fact in ({TYPE}, {DESCRIPTION}, {URL}, {EXTRA}) group by row;

create view entity_out as
select entity.id, coalesce(entity.name, entity.id) as title, weight,
    flags + if(row in (select row from subject_row), {HAS_ROW}, 0) as flags,
    coalesce(described.type, stored.type) as type,
    coalesce(described.description, stored.description) as description,
    url, extra, ids,
    if(len(stored.categories) > 0, stored.categories, listed.categories)::json::varchar as categories
from entity left join described using (row)
left join (select place, type, description, categories from stored_page where redirect is null) stored using (place)
left join (
    select row, string_agg(to_json(scheme) || ':' || to_json(id), ',' order by scheme) as ids from outside_id group by row
) using (row)
left join (
    select row, list_sort(list(distinct value)) as categories from said where fact = {CATEGORY} group by row
) listed using (row)
order by row;

create view id_out as
select * from (
    select id as text, row, true as is_title from entity where flags & {ON_WIKI} <> 0
    union all select moved.title, row, true from moved join entity on entity.id = moved.target
    union all select subject, row, false from subject_row
    union all select id, row, false from outside_id where scheme in ('wikidata', 'freebase')
);

-- Names beside titles and the anchors of pages.
create view label_out as
select moved.title as text, row, {BY_REDIRECT} as source from moved join entity on entity.id = moved.target
union all select name, row, {BY_ALIAS} from subject_row where name <> title
union all select value, row, if(fact = {ALIAS}, {BY_ALIAS}, {BY_ANCHOR}) from said where fact in ({ALIAS}, {ANCHOR})
union all select unnest(bold_names), row, {BY_BOLD} from stored_page join entity using (place)
union all
select coalesce(other.name, listing.title), row, {BY_DISAMBIGUATION} from (
    select link.title, entity.row from (
        select title, unnest(link_targets) as target from stored_page semi join disambiguation using (title)
    ) link left join moved on moved.title = link.target join entity on entity.id = coalesce(moved.target, link.target)
    union select fact.subject, row from fact join resolved on resolved.subject = fact.value where fact = {DISAMBIGUATES}
) listing left join (
    select title as name, target from moved union all select title, title from disambiguation
) other on other.target = listing.title;

-- In a table, `related` may also give a row's name in any case, where only one row has it.
create table relation as
select said.row, coalesce(resolved.row, named.row) as other, value, kind, place from said
left join resolved on resolved.subject = said.value
left join (
    select lower(name) as name, any_value(row) as row from subject_row where kind = 'table' group by 1 having count(*) = 1
) named on named.name = lower(said.value)
where fact = {RELATED};

create view relation_out as select row, other from relation where other <> row order by row, place;

create view text_out as
select row, value as text, fact = {TEXT} as whole from said
where fact in ({DESCRIPTION}, {TEXT}) or (fact = {CATEGORY} and kind = 'table')
union all select row, value, false from relation where other is null and kind = 'table'
order by row, text;
