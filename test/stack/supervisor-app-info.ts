const all = (names: string, value: unknown) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

/** Every field that Home Assistant's client insists on. */
export const appInfo = (slug: string) => ({
  ...all(
    `advanced build icon logo update_available documentation auth_api docker_api full_access homeassistant_api
     host_network host_pid ingress signed hassio_api detached host_ipc host_uts host_dbus changelog stdin gpio usb uart
     kernel_modules devicetree udev video audio auto_update watchdog system_managed`,
    false,
  ),
  ...all(
    `homeassistant url long_description schema network network_description webui ingress_entry ingress_url ingress_port
     ingress_panel audio_input audio_output system_managed_config_entry`,
    null,
  ),
  ...all('arch dns machine privileged services discovery devices', []),
  ...all('options translations', {}),
  ...all('available protected', true),
  ...all('version version_latest', '0.1.0'),
  ...all('boot boot_config', 'auto'),
  ...all('name description', 'Codex Bridge'),
  slug,
  repository: 'local',
  stage: 'stable',
  state: 'started',
  startup: 'application',
  apparmor: 'profile',
  rating: 6,
  hassio_role: 'default',
  log_format: 'plain',
  hostname: 'localhost',
  ip_address: '127.0.0.1',
});
