needs: [painters]
claims:
  all_features_cluster_best:
    statement: All features together group painters better than colour or texture alone.
    published: purity 82.4% against 51.0% to 82.0%
    expects: above
