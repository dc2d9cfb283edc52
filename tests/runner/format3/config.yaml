# Every option of this report. Use it again with: clusterreport run DATA --config config.yaml
k: [2, 3, 4]
methods: [kmeans, tied]
estimators: []
labels: []
labels_file: null
noise_label: null
aim: natural
weights: {}
min_size: null
answers: {}
choose: null
edit: [{merge: ['1', '2']}, {split: '1'}]
names: {'1': Early}
like: null
clusters_checksum: c1c3c432e45a57f683770d1864813f3ff38785e2f923992bad5b1a63c8962f8c
names_from: null
short_form: null
per: null
roll_up: null
time: null
dates: null
as_of: null
order: null
amount: []
aggregates: {}
transpose: false
truth: []
known: null
known_file: null
known_rows: {}
known_checksum: null
target: null
use: []
describe: null
ignore: []
id: null
row_weight: null
categorical: []
numeric: []
ordinal: []
cyclic: {Usual hour: 24.0}
text: []
text_model: Xenova/all-MiniLM-L6-v2
missing: null
zero: []
scale: auto
rows: levels
column_weights: {Likes: 2.0}
metric: euclidean
region_distances: null
sample: null
sheet: null
encoding: null
delimiter: null
decimal: null
header: null
keep_lines: false
noise: attach
border_share: 0.1
density_neighbours: 4
shape_neighbour: 2
standardiser: max
out: null
title: null
rename: {}
formats: [html, xlsx]
deck_template: null
include_data: true
min_count: 5
show_ids: false
quotes: 0
notebook: null
seed: 0
jobs: null
