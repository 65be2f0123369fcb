CREATE TABLE emp (
  id integer PRIMARY KEY,
  name text NOT NULL,
  dept integer,
  salary numeric(10,2) DEFAULT 100,
  hired date
);
CREATE TABLE dept (id bigint GENERATED ALWAYS AS IDENTITY, title text, budget real);
CREATE INDEX dept_title ON dept (title);
CREATE FOREIGN TABLE "Events" ("Id" integer, "when" timestamp, payload json);
CREATE TABLE sales.emp (id integer, quota integer);
CREATE VIEW rich (who) AS SELECT name, salary FROM emp WHERE salary > 1000 ORDER BY hired;
