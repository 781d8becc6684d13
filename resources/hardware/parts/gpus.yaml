# GPU models. A GPU is found by its PCI id, or else by the first `named` that matches what the driver calls it.
# Ids are from pciutils/pciids. docs/hardware.md has the keys.
gpus:
  # A superchip's name contains that of a board's GPU, so these come first.
  - {name: GB300, vendor: 10de, ids: [31c2, 31c3], named: '\bGB300\b', sm: 103, baseboard: true, superchip: true}
  - {name: GB200, vendor: 10de, ids: [2941], named: '\bGB200\b', sm: 100, baseboard: true, superchip: true}
  - {name: GH200, vendor: 10de, ids: [2342, 2348], named: '\bGH200\b', sm: 90, superchip: true}
  - {name: GB10, vendor: 10de, ids: [2e12], named: '\bGB10\b', sm: 121, superchip: true, gpudirect: false}

  - {name: B300, vendor: 10de, ids: [3182], named: '\bB300\b', sm: 103, baseboard: true}
  - {name: B200, vendor: 10de, ids: [2901, 2909], named: '\bB200\b', sm: 100, baseboard: true}
  - {name: H200, vendor: 10de, ids: [233b], named: '\bH200\b.*NVL', sm: 90}
  - {name: H200, vendor: 10de, ids: [2335], named: '\bH200\b', sm: 90, baseboard: true}
  - {name: H100, vendor: 10de, ids: [2330, 2337, 2338, 2339], named: '\bH100\b.*(SXM|HBM3)', sm: 90, baseboard: true}
  - {name: H100, vendor: 10de, ids: [2331, 2321], named: '\bH100L?\b', sm: 90}
  - {name: H800, vendor: 10de, ids: [2322, 233a], named: '\bH800\b.*(PCIe|NVL)', sm: 90}
  - {name: H800, vendor: 10de, ids: [2324], named: '\bH800\b', sm: 90, baseboard: true}
  - {name: H20, vendor: 10de, ids: [2329, 232c], named: '\bH20\b', sm: 90, baseboard: true}
  - {name: A100, vendor: 10de, ids: [20b0, 20b2, 20b3], named: '\bA100\b.*SXM', sm: 80, baseboard: true}
  - {name: A100, vendor: 10de, ids: [20b1, 20b5, 20f1], named: '\bA100\b', sm: 80}
  - {name: A800, vendor: 10de, ids: [20bd, 20f3], named: '\bA800\b.*SXM', sm: 80, baseboard: true}
  - {name: A800, vendor: 10de, ids: [20f5, 20f6], named: '\bA800\b', sm: 80}
  - {name: V100, vendor: 10de, ids: [1db1, 1db4, 1db5, 1db6, 1db8, 1df6], named: '\bV100', sm: 70}
  - {name: RTX PRO 6000, vendor: 10de, ids: [2bb1, 2bb4, 2bb5], named: 'RTX PRO 6000', sm: 120}

  # Rows without a name stand for a whole line of cards.
  - {vendor: 10de, ids: [2b85], named: 'RTX 50[6-9]0', sm: 120, gpudirect: false, peer-access: false, bridges: false}
  - {vendor: 10de, ids: [2684], named: 'RTX 40[6-9]0', sm: 89, gpudirect: false, peer-access: false, bridges: false}
  - {vendor: 10de, ids: [2204], named: 'RTX 30[6-9]0', sm: 86, gpudirect: false, peer-access: false}
  - {vendor: 10de, named: 'RTX 20[6-8]0', sm: 75, gpudirect: false, peer-access: false}
  - {vendor: 10de, named: GeForce, gpudirect: false, peer-access: false}
  - {vendor: 10de, ids: [26b1, 26b5, 26b7, 26b9, 27b8], named: '\b(L4|L20|L40S?|Ada)\b', sm: 89, bridges: false}
  - {vendor: 10de, ids: [2235, 2236, 2237], named: '\b(A10G?|A40|A[456]000)\b', sm: 86}
  - {vendor: 10de, ids: [20b7], named: '\bA30\b', sm: 80}
  - {vendor: 10de, ids: [1eb8], named: '\bT4\b', sm: 75}

  - {name: MI355X, vendor: 1002, ids: [75a3, 75b3], named: '\bMI355X\b', baseboard: true}
  - {name: MI350X, vendor: 1002, ids: [75a0, 75b0], named: '\bMI350X\b', baseboard: true}
  - {name: MI325X, vendor: 1002, ids: [74a5, 74b9], named: '\bMI325X\b', baseboard: true}
  - {name: MI300X, vendor: 1002, ids: [74a1, 74b5, 74a9, 74bd], named: '\bMI300X\b', baseboard: true}
  - {name: MI300A, vendor: 1002, ids: [74a0], named: '\bMI300A\b', baseboard: true, superchip: true}
  - {name: MI250X, vendor: 1002, ids: [7408, 740c], named: '\bMI250X?\b', baseboard: true}
  - {name: MI210, vendor: 1002, ids: [740f], named: '\bMI210\b'}
  - {name: MI100, vendor: 1002, ids: [738c, 738e], named: '\bMI100\b'}

  # The graphics in Ryzen processors, and a server's console. Strix Halo (1586) is left out, as people train on it.
  - vendor: 1002
    ids: [1114, 13c0, 1506, 150e, 15bf, 15c8, 15d8, 15dd, 15e7, 1636, 1638, 164c, 164d, 164e, 164f, 1681, 1900, 1901,
          1902, 515e]
    named: '\b(Raphael|Granite Ridge|Phoenix\d?|HawkPoint\d|Krackan\d?|Mendocino|Rembrandt|Cezanne|Renoir|Lucienne|Barcelo|Picasso|Raven|ES1000)\b|Radeon [6-8][1-9]0M\b'
    compute: false
