<?xml version="1.0" encoding="UTF-8"?>
<!-- For this package's nodes. A command may not find a node until it announces itself, which by
     default is every 3 s. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="nodes" is_default_profile="true">
    <rtps>
      <builtin><discovery_config>
        <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
      </discovery_config></builtin>
    </rtps>
  </participant>
</profiles>
