# Every option of this report. Use it again with: clusterreport run DATA --config config.yaml
k: [2, 3, 4]
methods: [tied, spectral]
estimators: []
labels: []
labels_file: null
noise_label: null
aim: natural
weights: {}
min_size: null
answers: {}
choose: spectral-3
names: {'1': Casual, '2': Regular}
short_form: 3
truth: []
target: null
use: []
describe: [region]
ignore: []
id: null
row_weight: weight
categorical: []
numeric: []
ordinal: []
missing: null
scale: auto
rows: levels
metric: euclidean
region_distances: null
sample: null
sheet: null
encoding: null
delimiter: null
decimal: null
header: null
noise: attach
border_share: 0.1
density_neighbours: 4
shape_neighbour: 2
standardiser: max
out: null
title: null
formats: [html, xlsx]
include_data: true
show_ids: false
notebook: null
seed: 0
jobs: null
