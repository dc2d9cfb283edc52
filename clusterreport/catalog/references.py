"""What the methods paragraph may cite, under the words by which it does."""

# fmt: off
REFERENCES = {
    "Abbey 2019": "Abbey, R. (2019). How to evaluate different clustering results. SAS paper 3409-2019.",
    "Arthur and Vassilvitskii 2007": "Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of "
        "careful seeding. ACM-SIAM Symposium on Discrete Algorithms.",
    "Azzalini and Torelli 2007": "Azzalini, A. and Torelli, N. (2007). Clustering via nonparametric density "
        "estimation. Statistics and Computing 17, 71–80.",
    "Banfield and Raftery 1993": "Banfield, J. D. and Raftery, A. E. (1993). Model-based Gaussian and "
        "non-Gaussian clustering. Biometrics 49, 803–821.",
    "Blondel and others 2008": "Blondel, V. D., Guillaume, J.-L., Lambiotte, R. and Lefebvre, E. (2008). "
        "Fast unfolding of communities in large networks. Journal of Statistical Mechanics, P10008.",
    "Boley 1998": "Boley, D. (1998). Principal direction divisive partitioning. Data Mining and Knowledge "
        "Discovery 2, 325–344.",
    "Campello, Moulavi and Sander 2013": "Campello, R. J. G. B., Moulavi, D. and Sander, J. (2013). "
        "Density-based clustering based on hierarchical density estimates. PAKDD, 160–172.",
    "Celeux and Govaert 1995": "Celeux, G. and Govaert, G. (1995). Gaussian parsimonious clustering models. "
        "Pattern Recognition 28, 781–793.",
    "Friedman 1989": "Friedman, J. H. (1989). Regularized discriminant analysis. Journal of the American "
        "Statistical Association 84, 165–175.",
    "Gagolewski, Bartoszuk and Cena 2016": "Gagolewski, M., Bartoszuk, M. and Cena, A. (2016). Genie: a new, "
        "fast, and outlier-resistant hierarchical clustering algorithm. Information Sciences 363, 8–23.",
    "Hennig 2007": "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational "
        "Statistics & Data Analysis 52, 258–271.",
    "Hennig 2013": "Hennig, C. (2013). Measurement of quality in cluster analysis. Slides, 24 July 2013.",
    "Hubert and Arabie 1985": "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of "
        "Classification 2, 193–218.",
    "Kaufman and Rousseeuw 1990": "Kaufman, L. and Rousseeuw, P. J. (1990). Finding Groups in Data: An "
        "Introduction to Cluster Analysis. Wiley.",
    "Lazarsfeld and Henry 1968": "Lazarsfeld, P. F. and Henry, N. W. (1968). Latent Structure Analysis. "
        "Houghton Mifflin.",
    "MacQueen 1967": "MacQueen, J. (1967). Some methods for classification and analysis of multivariate "
        "observations. Fifth Berkeley Symposium on Mathematical Statistics and Probability 1, 281–297.",
    "Schubert and Rousseeuw 2021": "Schubert, E. and Rousseeuw, P. J. (2021). Fast and eager k-medoids "
        "clustering. Information Systems 101, 101804.",
    "Steinbach, Karypis and Kumar 2000": "Steinbach, M., Karypis, G. and Kumar, V. (2000). A comparison of "
        "document clustering techniques. Text Mining Workshop at KDD 2000.",
    "von Luxburg 2007": "von Luxburg, U. (2007). A tutorial on spectral clustering. Statistics and "
        "Computing 17(4).",
    "Ward 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. Journal of "
        "the American Statistical Association 58, 236–244.",
    "Zelnik-Manor and Perona 2004": "Zelnik-Manor, L. and Perona, P. (2004). Self-tuning spectral "
        "clustering. Advances in Neural Information Processing Systems 17.",
}
# fmt: on
