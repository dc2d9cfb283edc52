# Every option of this report. Use it again with: clusterreport run DATA --config config.yaml
k: [2, 3, 4]
methods: [kmeans, ward]
estimators: []
labels: []
labels_file: null
noise_label: null
aim: balanced
weights: {}
answers: {}
truth: []
target: null
use: []
ignore: []
id: null
categorical: []
numeric: []
scale: auto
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
formats: [html, pdf]
include_data: true
show_ids: false
notebook: template.ipynb
seed: 0
jobs: null
