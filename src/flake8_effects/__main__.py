from flake8_effects.frontends.cli import main

if __name__ == "__main__":
    main()
