# From the checkout: conda env create -f environment.yml (or: micromamba create -f environment.yml)
name: clusterreport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - ipywidgets>=7.7
  - jupyterlab>=4
  - matplotlib-base>=3.10
  - numba>=0.60
  - numpy>=1.26
  - pandas>=2.2
  - papermill>=2.6
  - pyarrow>=18
  - scikit-learn>=1.4.2
  - scipy>=1.13.1
  - seaborn-base>=0.13
  - pip
  # clusterreport itself, with its remaining dependencies from pyproject.toml
  - pip:
      - .
