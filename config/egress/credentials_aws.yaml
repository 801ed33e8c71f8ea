# Has OpenShift make the Secret. Set secretRef.namespace to the controller's.
apiVersion: cloudcredential.openshift.io/v1
kind: CredentialsRequest
metadata:
  name: egress-ipam-operator
  namespace: openshift-cloud-credential-operator
spec:
  secretRef:
    name: egress-ipam-operator-cloud-credentials
    namespace: netclaim
  providerSpec:
    apiVersion: cloudcredential.openshift.io/v1
    kind: AWSProviderSpec
    statementEntries:
      - effect: Allow
        resource: "*"
        action:
          - ec2:DescribeInstances
          - ec2:DescribeNetworkInterfaces
          - ec2:DescribeSubnets
