<?xml version="1.0"?>
<!-- An arm with seven joints and a gripper. Made by meshes/generator. -->
<robot name="arm">
  <link name="base">
    <inertial>
      <origin xyz="0 0 0.05759"/><mass value="4.3285"/>
      <inertia ixx="1.555e-2" iyy="1.555e-2" izz="1.620e-2" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-base.obj" scale="1 1 1"/></geometry></collision>
    <visual><geometry><mesh filename="arm-base.obj" scale="1 1 1"/></geometry><material name=""><color rgba="0.25 0.27 0.31 1"/></material></visual>
  </link>
  <joint name="waist" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.140" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.96" upper="2.96" effort="120" velocity="2"/>
  </joint>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.09091"/><mass value="3.1512"/>
      <inertia ixx="1.599e-2" iyy="1.457e-2" izz="7.720e-3" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-yoke.obj" scale="1 1 1"/></geometry></collision>
    <visual><geometry><mesh filename="arm-yoke.obj" scale="1 1 1"/></geometry><material name=""><color rgba="0.2 0.42 0.72 1"/></material></visual>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.200" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="-2.09" upper="2.09" effort="120" velocity="2"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.08221"/><mass value="2.7826"/>
      <inertia ixx="1.865e-2" iyy="1.876e-2" izz="2.895e-3" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-limb.obj" scale="1 1 1"/></geometry></collision>
    <visual><geometry><mesh filename="arm-limb.obj" scale="1 1 1"/></geometry><material name=""><color rgba="0.88 0.89 0.92 1"/></material></visual>
  </link>
  <joint name="upper_roll" type="revolute">
    <parent link="upper_arm"/><child link="elbow_yoke"/><origin xyz="0 0 0.220" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.96" upper="2.96" effort="80" velocity="2"/>
  </joint>
  <link name="elbow_yoke">
    <inertial>
      <origin xyz="0 0 0.07727"/><mass value="1.9352"/>
      <inertia ixx="7.095e-3" iyy="6.467e-3" izz="3.425e-3" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-yoke.obj" scale="0.85 0.85 0.85"/></geometry></collision>
    <visual><geometry><mesh filename="arm-yoke.obj" scale="0.85 0.85 0.85"/></geometry><material name=""><color rgba="0.2 0.42 0.72 1"/></material></visual>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="elbow_yoke"/><child link="forearm"/><origin xyz="0 0 0.170" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="-2.09" upper="2.09" effort="80" velocity="2"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.06988"/><mass value="1.7089"/>
      <inertia ixx="8.276e-3" iyy="8.325e-3" izz="1.284e-3" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-limb.obj" scale="0.85 0.85 0.85"/></geometry></collision>
    <visual><geometry><mesh filename="arm-limb.obj" scale="0.85 0.85 0.85"/></geometry><material name=""><color rgba="0.88 0.89 0.92 1"/></material></visual>
  </link>
  <joint name="forearm_roll" type="revolute">
    <parent link="forearm"/><child link="wrist_yoke"/><origin xyz="0 0 0.187" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.96" upper="2.96" effort="30" velocity="2"/>
  </joint>
  <link name="wrist_yoke">
    <inertial>
      <origin xyz="0 0 0.06364"/><mass value="1.0809"/>
      <inertia ixx="2.688e-3" iyy="2.449e-3" izz="1.297e-3" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-yoke.obj" scale="0.7 0.7 0.7"/></geometry></collision>
    <visual><geometry><mesh filename="arm-yoke.obj" scale="0.7 0.7 0.7"/></geometry><material name=""><color rgba="0.2 0.42 0.72 1"/></material></visual>
  </link>
  <joint name="wrist_bend" type="revolute">
    <parent link="wrist_yoke"/><child link="wrist"/><origin xyz="0 0 0.140" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="-2.09" upper="2.09" effort="30" velocity="2"/>
  </joint>
  <link name="wrist">
    <inertial>
      <origin xyz="0 0 0.02519"/><mass value="0.6494"/>
      <inertia ixx="8.812e-4" iyy="8.997e-4" izz="3.246e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-wrist.obj" scale="0.7 0.7 0.7"/></geometry></collision>
    <visual><geometry><mesh filename="arm-wrist.obj" scale="0.7 0.7 0.7"/></geometry><material name=""><color rgba="0.88 0.89 0.92 1"/></material></visual>
  </link>
  <joint name="hand_roll" type="revolute">
    <parent link="wrist"/><child link="hand"/><origin xyz="0 0 0.189" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.96" upper="2.96" effort="20" velocity="2"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="0 0 -0.078"/><mass value="0.3600"/>
      <inertia ixx="4.800e-4" iyy="1.230e-4" izz="5.070e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0 -0.078"/><geometry><box size="0.05 0.12 0.04"/></geometry></collision>
    <visual><origin xyz="0 0 -0.078"/><geometry><box size="0.05 0.12 0.04"/></geometry><material name=""><color rgba="0.25 0.27 0.31 1"/></material></visual>
  </link>
  <link name="left_finger">
    <inertial>
      <origin xyz="0 0.00793 0.036"/><mass value="0.0292"/>
      <inertia ixx="1.162e-5" iyy="1.280e-5" izz="1.942e-6" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-finger.obj" scale="1 1 1"/></geometry></collision>
    <visual><geometry><mesh filename="arm-finger.obj" scale="1 1 1"/></geometry><material name=""><color rgba="0.88 0.89 0.92 1"/></material></visual>
  </link>
  <joint name="grip" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><origin xyz="0 0 -0.058" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0.001" upper="0.045" effort="100" velocity="2"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0 0.00793 0.036"/><mass value="0.0292"/>
      <inertia ixx="1.162e-5" iyy="1.280e-5" izz="1.942e-6" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="arm-finger.obj" scale="1 1 1"/></geometry></collision>
    <visual><geometry><mesh filename="arm-finger.obj" scale="1 1 1"/></geometry><material name=""><color rgba="0.88 0.89 0.92 1"/></material></visual>
  </link>
  <joint name="grip_mirror" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><origin xyz="0 0 -0.058" rpy="0 0 3.141592653589793"/>
    <axis xyz="0 1 0"/><limit lower="0.001" upper="0.045" effort="100" velocity="2"/>
    <mimic joint="grip"/>
  </joint>
</robot>
