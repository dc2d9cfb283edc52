from clusterreport.cli import main

raise SystemExit(main())
