# From the checkout: conda env create -f environment.yml (or: micromamba create -f environment.yml)
name: clusterreport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - ipywidgets>=8.1
  - jupyterlab>=4
  - matplotlib-base>=3.10
  - numba>=0.61
  - numpy>=2.1
  - pandas>=3.0
  - papermill>=2.6
  - pyarrow>=20
  - scikit-learn>=1.7
  - scipy>=1.17.1
  - seaborn-base>=0.13.2
  - pip
  # clusterreport itself, with its remaining dependencies from pyproject.toml
  - pip:
      - .
