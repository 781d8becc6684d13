# The DMI field by which each cloud is known, as in canonical/cloud-init: tools/ds-identify.
aws: {sys_vendor: Amazon EC2}
azure: {chassis_asset_tag: 7783-7084-3265-9085-8269-3286-77}
gcp: {product_name: Google Compute Engine}
oci: {chassis_asset_tag: OracleCloud.com}
