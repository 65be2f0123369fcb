CREATE TABLE city (id int PRIMARY KEY, name text NOT NULL, country text NOT NULL);
CREATE TABLE category (id int PRIMARY KEY, name text NOT NULL, department text NOT NULL);
CREATE TABLE member (
  id int PRIMARY KEY, email text NOT NULL UNIQUE, city int NOT NULL REFERENCES city, tier text NOT NULL,
  joined date NOT NULL, referrer int REFERENCES member);
CREATE TABLE seller (id int PRIMARY KEY, name text NOT NULL, city int NOT NULL REFERENCES city, verified boolean NOT NULL);
CREATE TABLE product (
  id int PRIMARY KEY, name text NOT NULL, seller int NOT NULL REFERENCES seller,
  category int NOT NULL REFERENCES category, brand text NOT NULL, price numeric(9, 2) NOT NULL);
CREATE TABLE purchase (
  id int PRIMARY KEY, member int NOT NULL REFERENCES member, day date NOT NULL, status text NOT NULL,
  channel text NOT NULL, recipient int REFERENCES member);
CREATE TABLE item (
  id int PRIMARY KEY, purchase int NOT NULL REFERENCES purchase, product int NOT NULL REFERENCES product,
  quantity int NOT NULL, price numeric(9, 2) NOT NULL);
CREATE TABLE review (
  id int PRIMARY KEY, product int NOT NULL REFERENCES product, member int NOT NULL REFERENCES member,
  day date NOT NULL, stars int NOT NULL);
CREATE TABLE ticket (
  id int PRIMARY KEY, member int NOT NULL REFERENCES member, purchase int NOT NULL REFERENCES purchase,
  day date NOT NULL, kind text NOT NULL, hours int NOT NULL);
