BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE analyses (
	id INTEGER NOT NULL,
	capture TEXT NOT NULL,
	crop TEXT NOT NULL,
	models TEXT NOT NULL,
	current BOOLEAN NOT NULL,
	revision BIGINT NOT NULL,
	source TEXT NOT NULL,
	time DOUBLE,
	robot TEXT,
	patrol TEXT,
	PRIMARY KEY (id),
	CONSTRAINT one_analysis UNIQUE (capture, crop, models)
);
INSERT INTO "analyses" VALUES(1,'r1-0','lettuce','{}',1,2,'captures/x',1772442000.0,'r1','r1p0');
INSERT INTO "analyses" VALUES(2,'r1-1','lettuce','{}',1,3,'captures/x',1772528400.0,'r1','r1p1');
CREATE TABLE benches (
	name TEXT NOT NULL,
	settings JSON NOT NULL,
	revision BIGINT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "benches" VALUES('A','{"name":"A","centre":[1.0,0.0],"yaw_deg":0.0,"length":2.0,"height":1.0,"rows":2,"spacing":0.2,"tree_width":null,"aisle":"right","crop":"lettuce","planted":null,"harvest_grams":200.0,"leg_inset":[0.05,0.05]}',1);
CREATE TABLE copied (
	store TEXT NOT NULL,
	revision BIGINT NOT NULL,
	PRIMARY KEY (store)
);
CREATE TABLE events (
	id TEXT NOT NULL,
	bench TEXT NOT NULL,
	event JSON NOT NULL,
	undone BOOLEAN NOT NULL,
	revision BIGINT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "events" VALUES('01MBGYAQ1KG5PBTH6MM7HP2VMR','A','{"id":"01MBGYAQ1KG5PBTH6MM7HP2VMR","kind":"harvest","bench":"A","time":"2026-03-04T09:00:00Z","rows":[2],"columns":null,"shift":0,"bench_columns":10,"note":""}',0,5);
CREATE TABLE measurements (
	round TEXT NOT NULL,
	lineage TEXT NOT NULL,
	revision BIGINT NOT NULL,
	time DOUBLE NOT NULL,
	plant TEXT,
	missing BOOLEAN NOT NULL,
	size DOUBLE,
	weight DOUBLE,
	slot TEXT,
	crop TEXT NOT NULL,
	label TEXT NOT NULL,
	robot TEXT,
	patrol TEXT,
	capture TEXT NOT NULL,
	"index" INTEGER NOT NULL,
	views INTEGER NOT NULL,
	position JSON NOT NULL,
	flags JSON NOT NULL,
	traits JSON NOT NULL,
	PRIMARY KEY (round, lineage)
);
INSERT INTO "measurements" VALUES('r1p0','lettuce/A-r1-c1/',2,1772442000.0,'A-r1-c1.260302-0900',0,0.2,9.60000000000000297539e-02,'A-r1-c1','lettuce','lettuce','r1','r1p0','r1-0',0,1,'[0.09999999999999998,-0.1,1.0]','[]','{"diameter":{"value":0.2,"unit":"m"},"fresh_weight":{"value":0.09600000000000003,"unit":"kg"}}');
INSERT INTO "measurements" VALUES('r1p0','lettuce/A-r1-c2/',2,1772442000.0,NULL,1,NULL,NULL,'A-r1-c2','lettuce','lettuce','r1','r1p0','r1-0',1,1,'[0.29999999999999993,-0.1,1.0]','["missing"]','{}');
INSERT INTO "measurements" VALUES('r1p1','lettuce/A-r1-c1/',3,1772528400.0,'A-r1-c1.260302-0900',0,0.2,9.60000000000000297539e-02,'A-r1-c1','lettuce','lettuce','r1','r1p1','r1-1',0,1,'[0.09999999999999998,-0.1,1.0]','[]','{"diameter":{"value":0.2,"unit":"m"},"fresh_weight":{"value":0.09600000000000003,"unit":"kg"}}');
INSERT INTO "measurements" VALUES('r1p1','lettuce/A-r1-c2/',3,1772528400.0,NULL,1,NULL,NULL,'A-r1-c2','lettuce','lettuce','r1','r1p1','r1-1',1,1,'[0.29999999999999993,-0.1,1.0]','["missing"]','{}');
CREATE TABLE observations (
	analysis INTEGER NOT NULL,
	"index" INTEGER NOT NULL,
	lineage TEXT,
	round TEXT,
	label TEXT NOT NULL,
	score DOUBLE,
	slot TEXT,
	track INTEGER,
	box JSON,
	mask TEXT,
	mask_id INTEGER,
	position JSON,
	frame TEXT,
	traits JSON NOT NULL,
	flags JSON NOT NULL,
	features JSON NOT NULL,
	PRIMARY KEY (analysis, "index")
);
INSERT INTO "observations" VALUES(1,0,'lettuce/A-r1-c1/','r1p0','lettuce',NULL,'A-r1-c1',NULL,'null',NULL,NULL,'[0.09999999999999998,-0.1,1.0]','map','{"diameter":{"value":0.2,"unit":"m"},"fresh_weight":{"value":0.09600000000000003,"unit":"kg"}}','[]','{}');
INSERT INTO "observations" VALUES(1,1,'lettuce/A-r1-c2/','r1p0','lettuce',NULL,'A-r1-c2',NULL,'null',NULL,NULL,'[0.29999999999999993,-0.1,1.0]','map','{}','["missing"]','{}');
INSERT INTO "observations" VALUES(2,0,'lettuce/A-r1-c1/','r1p1','lettuce',NULL,'A-r1-c1',NULL,'null',NULL,NULL,'[0.09999999999999998,-0.1,1.0]','map','{"diameter":{"value":0.2,"unit":"m"},"fresh_weight":{"value":0.09600000000000003,"unit":"kg"}}','[]','{}');
INSERT INTO "observations" VALUES(2,1,'lettuce/A-r1-c2/','r1p1','lettuce',NULL,'A-r1-c2',NULL,'null',NULL,NULL,'[0.29999999999999993,-0.1,1.0]','map','{}','["missing"]','{}');
CREATE TABLE plants (
	lineage TEXT NOT NULL,
	plant TEXT,
	crop TEXT NOT NULL,
	bench TEXT,
	slot TEXT,
	x DOUBLE NOT NULL,
	y DOUBLE NOT NULL,
	time DOUBLE NOT NULL,
	round TEXT NOT NULL,
	missing BOOLEAN NOT NULL,
	cohort TEXT NOT NULL,
	planted DOUBLE,
	size DOUBLE,
	weight DOUBLE,
	greenness DOUBLE,
	celsius DOUBLE,
	"values" JSON NOT NULL,
	history BLOB NOT NULL,
	PRIMARY KEY (lineage)
);
INSERT INTO "plants" VALUES('lettuce/A-r1-c1/','A-r1-c1.260302-0900','lettuce','A','A-r1-c1',9.99999999999999777955e-02,-0.1,1772528400.0,'r1p1',0,'A/None/None',NULL,0.2,9.60000000000000297539e-02,NULL,NULL,'{"diameter":0.2,"fresh_weight":0.09600000000000003}',X'000000645469DA41FC7E6ABC7493B83F000000C4A869DA41FC7E6ABC7493B83F');
INSERT INTO "plants" VALUES('lettuce/A-r1-c2/',NULL,'lettuce','A','A-r1-c2',2.99999999999999933386e-01,-0.1,1772528400.0,'r1p1',1,'A/None/None',NULL,NULL,NULL,NULL,NULL,'{}',X'');
CREATE TABLE stops (
	patrol TEXT NOT NULL,
	stop TEXT NOT NULL,
	robot TEXT,
	outcome TEXT NOT NULL,
	reason TEXT NOT NULL,
	captures JSON NOT NULL,
	revision BIGINT NOT NULL,
	PRIMARY KEY (patrol, stop)
);
INSERT INTO "stops" VALUES('r1p0','a','r1','done','captured','["r1-0"]',4);
CREATE TABLE store (
	id TEXT NOT NULL,
	revision BIGINT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "store" VALUES('01MBGYAPXNTSN1AR6A1NDTH46T',5);
CREATE INDEX ix_analyses_patrol ON analyses (patrol);
CREATE INDEX ix_analyses_revision ON analyses (revision);
CREATE INDEX ix_analyses_time ON analyses (time);
CREATE INDEX ix_events_bench ON events (bench);
CREATE INDEX history ON measurements (lineage, time, round, plant, missing, size, weight);
CREATE INDEX ix_measurements_plant ON measurements (plant);
CREATE INDEX ix_measurements_revision ON measurements (revision);
CREATE INDEX views_of_a_plant ON observations (round, lineage);
CREATE INDEX ix_plants_bench ON plants (bench);
CREATE INDEX ix_plants_crop ON plants (crop);
CREATE INDEX ix_plants_x ON plants (x);
CREATE INDEX ix_stops_revision ON stops (revision);
COMMIT;
