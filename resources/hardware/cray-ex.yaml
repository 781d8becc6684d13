title: HPE Cray EX
summary: Slingshot cards, which are no verbs devices, under whatever names the site gives their interfaces.
source: "HewlettPackard/shs-ccl-docs; llnl/mpibind: topo-xml/tioga.xml"
recognise: {card: "Cassini [12]"}
rails: {fabric: slingshot}
